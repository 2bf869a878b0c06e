"""What sampling the candidates costs in accuracy: 10×10 folds, mean of nine sets."""

import numpy as np

import mildm_core as mildm
from benchmarks.common import BENCHMARKS, NINE_SETS, print_table


def main() -> None:
    datasets = [mildm.read(BENCHMARKS / f"{name}.arff") for name in NINE_SETS]

    def line(method: str, share: float) -> list[str]:
        figures = []
        for data in datasets:
            options = (
                {} if share == 1 else {"candidates": round(0.9 * share * data.bags.n_instances)}
            )
            row = mildm.evaluate(data, methods=method, options=options).row()
            figures.append([row.metric(key).mean for key in ("f1", "auc")])
        return [method, f"{share:.0%}", *(f"{mean:.3f}" for mean in np.mean(figures, axis=0))]

    lines = (line(method, share) for method in ("aMILGDM", "aMILLDM") for share in (1, 0.3, 0.1))
    print_table(["Method", "Candidates asked for", "F-measure", "AUC"], lines)


if __name__ == "__main__":
    main()
