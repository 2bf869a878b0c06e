"""Every built-in method and classifier, once."""

from mildm_core.catalog import workloads
from mildm_core.catalog.entries import Entry, Option
from mildm_core.target import TargetKind

_MILDM_PAPER = (
    "J. Wu, S. Pan, X. Zhu, C. Zhang and X. Wu. Multi-instance learning with discriminative bag "
    "mapping. IEEE Transactions on Knowledge and Data Engineering, 2018."
)
_AS_USED = " Without its own learner, as used in Wu et al., IEEE TKDE, 2018."
_MILIS_PAPER = (
    "The mapping of Z. Fu, A. Robles-Kelly and J. Zhou. MILIS: multiple instance learning "
    "with instance selection. IEEE Transactions on Pattern Analysis and Machine Intelligence, "
    "33(5), 2011." + _AS_USED
)

_POOL_SIZE = Option(
    name="pool_size",
    label="Pool size",
    help="How many training instances each bag is compared with.",
    kind="int",
    minimum=1,
)
_SIGMA2 = Option(
    name="sigma2",
    label="σ²",
    help="The squared distance at which similarity falls to 37%, in the data's units.",
    kind="float",
    minimum=1e-100,
    automatic="from the data's spread",
)
_WIDTH = Option(
    name="width",
    label="Relative σ²",
    help="σ² as a multiple of the training instances' total variance. Used unless σ² is given.",
    kind="float",
    minimum=1e-6,
    maximum=1e9,
    automatic="1, or 32 for sparse data",
)
_SCALING = Option(
    name="scaling",
    label="Scaling",
    help=(
        "Whether features with a spread unlike the others' are scaled. A given σ² leaves them "
        "alone."
    ),
    kind="choice",
    default="auto",
    choices=("auto", "none"),
)
_CANDIDATES = Option(
    name="candidates",
    label="Sampled candidates",
    help=(
        "Score only about this many instances for the pool. Quicker on very large data, and "
        "no longer exact."
    ),
    kind="int",
    minimum=1,
    automatic="all",
)
_NEIGHBOURS = Option(
    name="neighbours",
    label="Neighbours",
    help="How many of the nearest negative instances decide how negative an instance looks.",
    kind="int",
    default=10,
    minimum=1,
    maximum=1000,
)
_NEGATIVES = Option(
    name="negatives",
    label="From negative bags",
    help="Take each negative bag's least or most negative instance.",
    kind="choice",
    default="least",
    choices=("least", "most"),
)
_SUMMARY = Option(
    name="summary",
    label="Summary",
    help="Each feature's mean, its mid-range, or both its minimum and maximum.",
    kind="choice",
    default="mean",
    choices=("mean", "midrange", "minmax"),
)
_COST = Option(
    name="C",
    label="Cost",
    help="Higher values fit the training data more closely.",
    kind="float",
    default=1.0,
    minimum=1e-6,
    maximum=1e6,
)
_BOTH: tuple[TargetKind, ...] = ("classes", "numbers")
_POOL = (_POOL_SIZE, _SIGMA2, _WIDTH, _SCALING)


def _mildm(name: str, summary: str) -> Entry:
    return Entry(
        name=name,
        summary=summary,
        target=f"mildm_core.mappings.mildm:{name}",
        kind="mapping",
        options=(*_POOL, _CANDIDATES),
        family="Discriminative mapping (MILDM)",
        citation=_MILDM_PAPER,
        workload=workloads.mildm,
        suits=_BOTH,
        shares_work="scores",
    )


METHODS = (
    Entry(
        name="auto",
        summary="Tries several views of the data and blends the best. Usually the most accurate.",
        target="mildm_core.learners.auto:Auto",
        kind="learner",
        family="Automatic",
        workload=workloads.auto,
        suits=_BOTH,
        regressor="mildm_core.learners.auto:AutoRegressor",
    ),
    _mildm("aMILLDM", "Compares bags with the most telling instance of each training bag."),
    _mildm("pMILLDM", "Compares bags with the most telling instance of each positive bag."),
    _mildm("aMILGDM", "Compares bags with the most telling instances, from whichever bags."),
    _mildm("pMILGDM", "Compares bags with the most telling instances of the positive bags."),
    Entry(
        name="MILES",
        summary="Compares bags with every training instance.",
        target="mildm_core.mappings.miles:MILES",
        kind="mapping",
        options=_POOL,
        family="Other pools",
        citation=(
            "The mapping of Y. Chen, J. Bi and J. Wang. MILES: multiple-instance learning via "
            "embedded instance selection. IEEE Transactions on Pattern Analysis and Machine "
            "Intelligence, 28(12), 2006." + _AS_USED
        ),
        workload=workloads.miles,
        suits=_BOTH,
    ),
    Entry(
        name="pMILIS",
        summary="Compares bags with the least negative instance of each positive bag.",
        target="mildm_core.mappings.milis:pMILIS",
        kind="mapping",
        options=(*_POOL, _NEIGHBOURS),
        family="Other pools",
        citation=_MILIS_PAPER,
        workload=workloads.milis,
        shares_work="negative density",
    ),
    Entry(
        name="aMILIS",
        summary="Compares bags with the least negative instance of each training bag.",
        target="mildm_core.mappings.milis:aMILIS",
        kind="mapping",
        options=(*_POOL, _NEIGHBOURS, _NEGATIVES),
        family="Other pools",
        citation=_MILIS_PAPER,
        workload=workloads.milis,
        shares_work="negative density",
    ),
    Entry(
        name="MILFM",
        summary="Compares bags with all instances of positive bags, and typical negative ones.",
        target="mildm_core.mappings.milfm:MILFM",
        kind="mapping",
        options=_POOL,
        family="Other pools",
        citation=(
            "The mapping of R. Hong et al. Image annotation by multiple-instance learning with "
            "discriminative feature mapping and selection. IEEE Transactions on Cybernetics, "
            "44(5), 2014." + _AS_USED
        ),
        workload=workloads.milfm,
    ),
    Entry(
        name="MILMR",
        summary="Replaces each bag with its average instance.",
        target="mildm_core.mappings.summaries:MILMR",
        kind="mapping",
        options=(_SUMMARY,),
        family="Simple baselines",
        citation=(
            "L. Dong. A comparison of multi-instance learning algorithms. University of Waikato, "
            "2006."
        ),
        workload=workloads.milmr,
        suits=_BOTH,
    ),
    Entry(
        name="MILWA",
        summary="Gives every instance its bag's label, then lets a bag's instances vote.",
        target="mildm_core.learners.wrapper:MILWA",
        kind="wrapper",
        family="Simple baselines",
        citation=(
            "E. Frank and X. Xu. Applying propositional learning algorithms to multi-instance "
            "data. University of Waikato, 2003."
        ),
        workload=workloads.milwa,
    ),
    Entry(
        name="MILIR",
        summary="Replaces each bag with its least negative instance.",
        target="mildm_core.mappings.milis:MILIR",
        kind="mapping",
        options=(_NEIGHBOURS, _SIGMA2, _WIDTH, _SCALING),
        family="Simple baselines",
        citation=(
            "J. Wu, Z. Hong, S. Pan, X. Zhu, C. Zhang and Z. Cai. Multi-graph learning with "
            "positive and unlabeled bags. SIAM International Conference on Data Mining, 2014."
        ),
        workload=workloads.milir,
        shares_work="negative density",
    ),
    Entry(
        name="MISVM",
        summary="A support vector machine that works out which instances are the positive ones.",
        target="mildm_core.learners.misvm:MISVM",
        kind="learner",
        options=(_COST,),
        family="Direct learners",
        citation=(
            "S. Andrews, I. Tsochantaridis and T. Hofmann. Support vector machines for "
            "multiple-instance learning. Neural Information Processing Systems, 2003."
        ),
    ),
    Entry(
        name="MILR",
        summary="Logistic regression in which one positive instance makes a bag positive.",
        target="mildm_core.learners.milr:MILR",
        kind="learner",
        options=(
            Option(
                name="ridge",
                label="Ridge",
                help="Higher values give a simpler model.",
                kind="float",
                default=1.0,
                minimum=0,
                maximum=1e6,
            ),
        ),
        family="Direct learners",
        citation=(
            "Logistic instances joined by noisy-OR: the model of Weka's MILR (University of "
            "Waikato) under its default assumption."
        ),
    ),
    Entry(
        name="MIEMDD",
        summary="Looks for one point that positive bags come near and negative bags do not.",
        target="mildm_core.learners.emdd:MIEMDD",
        kind="learner",
        options=(
            Option(
                name="starts",
                label="Starts",
                help="How many instances to search from.",
                kind="int",
                default=3,
                minimum=1,
                maximum=256,
            ),
        ),
        family="Direct learners",
        citation=(
            "Q. Zhang and S. Goldman. EM-DD: an improved multiple-instance learning technique. "
            "Neural Information Processing Systems, 2001."
        ),
    ),
    Entry(
        name="MIBoost",
        summary="Adds up many one-feature rules, each correcting those before it.",
        target="mildm_core.learners.miboost:MIBoost",
        kind="learner",
        options=(
            Option(
                name="rounds",
                label="Rounds",
                help="The most rules to add up.",
                kind="int",
                default=50,
                minimum=1,
                maximum=10_000,
            ),
        ),
        family="Direct learners",
        citation=(
            "X. Xu and E. Frank. Logistic regression and boosting for labeled bags of instances. "
            "Pacific-Asia Conference on Knowledge Discovery and Data Mining, 2004."
        ),
    ),
    Entry(
        name="Census",
        summary="Counts the rare and the common kinds of instance. Needs many per bag.",
        target="mildm_core.learners.census:Census",
        kind="learner",
        family="Direct learners",
        workload=workloads.census,
        suits=_BOTH,
        regressor="mildm_core.learners.census:CensusRegressor",
    ),
    Entry(
        name="MInD",
        summary="Describes each bag by its distance from every training bag.",
        target="mildm_core.learners.mind:MInD",
        kind="learner",
        family="Direct learners",
        citation=(
            "V. Cheplygina, D. M. Tax and M. Loog. Multiple instance learning with bag "
            "dissimilarities. Pattern Recognition, 48(1), 2015."
        ),
        workload=workloads.mind,
    ),
    Entry(
        name="CitationKNN",
        summary=(
            "Lets the nearest training bags vote, and those that have the bag among their nearest."
        ),
        target="mildm_core.learners.citation_knn:CitationKNN",
        kind="learner",
        options=(
            Option(
                name="references",
                label="References",
                help="How many of the nearest training bags vote.",
                kind="int",
                default=2,
                minimum=1,
            ),
            Option(
                name="citers",
                label="Citers",
                help="A training bag also votes if the bag is among this many of its nearest.",
                kind="int",
                default=4,
                minimum=0,
            ),
        ),
        family="Direct learners",
        citation=(
            "J. Wang and J.-D. Zucker. Solving the multiple-instance problem: a lazy learning "
            "approach. International Conference on Machine Learning, 2000."
        ),
        workload=workloads.citation_knn,
    ),
    Entry(
        name="MISMO",
        summary=(
            "A support vector machine that compares whole bags by how alike their instances are."
        ),
        target="mildm_core.learners.mismo:MISMO",
        kind="learner",
        options=(
            _COST,
            Option(
                name="width",
                label="Relative σ²",
                help="σ² as a multiple of the training instances' total variance.",
                kind="float",
                default=1.0,
                minimum=1e-6,
                maximum=1e9,
            ),
        ),
        family="Direct learners",
        citation=(
            "T. Gärtner, P. Flach, A. Kowalczyk and A. Smola. Multi-instance kernels. "
            "International Conference on Machine Learning, 2002."
        ),
        workload=workloads.mismo,
    ),
)

CLASSIFIERS = (
    Entry(
        name="ib1",
        summary="Nearest neighbour: takes the label of the most similar training bag.",
        target="mildm_core.classifiers.ib1:IB1",
        kind="classifier",
        workload=workloads.ib1,
        suits=_BOTH,
        regressor="mildm_core.classifiers.regressors:NearestValue",
    ),
    Entry(
        name="nb",
        summary="Naive Bayes: weighs the evidence of each feature separately.",
        target="mildm_core.classifiers.bayes:NaiveBayes",
        kind="classifier",
        workload=workloads.naive_bayes,
    ),
    Entry(
        name="j48",
        summary="C4.5 decision tree: asks a series of yes-or-no questions.",
        target="mildm_core.classifiers.c45:C45",
        kind="classifier",
        options=(
            Option(
                name="confidence",
                label="Confidence",
                help="Lower values prune the tree more.",
                kind="float",
                default=0.25,
                minimum=1e-6,
                maximum=0.5,
            ),
            Option(
                name="min_leaf",
                label="Smallest leaf",
                help="The fewest rows in a branch.",
                kind="int",
                default=2,
                minimum=1,
            ),
        ),
        workload=workloads.tree,
    ),
    Entry(
        name="svm",
        summary="Linear support vector machine: finds the widest gap between the classes.",
        target="mildm_core.classifiers.svm:LinearSVM",
        kind="classifier",
        options=(_COST,),
        workload=workloads.svm,
        suits=_BOTH,
        regressor="mildm_core.classifiers.regressors:LinearSVR",
    ),
    Entry(
        name="ridge",
        summary="For numbers: a weighted sum, whose weights are held back against noise.",
        target="mildm_core.classifiers.regressors:Ridge",
        kind="classifier",
        workload=workloads.ridge,
        suits=("numbers",),
    ),
)
