from mildm_core.cli import main

raise SystemExit(main())
