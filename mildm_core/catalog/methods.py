"""Every built-in method and classifier, once."""

from mildm_core.catalog import workloads
from mildm_core.catalog.entries import Entry, Option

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
    "pool_size", "Pool size", "How many training instances each bag is compared with.", "int",
    minimum=1,
)  # fmt: skip
_SIGMA2 = Option(
    "sigma2", "σ²", "The squared distance at which similarity falls to 37%, in the data's units.",
    "float", minimum=1e-100, automatic="from the data's spread",
)  # fmt: skip
_WIDTH = Option(
    "width", "Relative σ²", "σ² as a multiple of the training instances' total variance. "
    "Used unless σ² is given.", "float", None, 1e-6, 1e9, automatic="1, or 32 for sparse data",
)  # fmt: skip
_SCALING = Option(
    "scaling",
    "Scaling",
    "Whether features with a spread unlike the others' are scaled. A given σ² leaves them alone.",
    "choice",
    "auto",
    choices=("auto", "none"),
)
_CANDIDATES = Option(
    "candidates", "Sampled candidates", "Score only about this many instances for the pool. "
    "Quicker on very large data, and no longer exact.", "int", minimum=1, automatic="all",
)  # fmt: skip
_NEIGHBOURS = Option(
    "neighbours", "Neighbours", "How many of the nearest negative instances decide how negative "
    "an instance looks.", "int", 10, 1, 1000,
)  # fmt: skip
_NEGATIVES = Option(
    "negatives", "From negative bags", "Take each negative bag's least or most negative instance.",
    "choice", "least", choices=("least", "most"),
)  # fmt: skip
_SUMMARY = Option(
    "summary", "Summary", "Each feature's mean, its mid-range, or both its minimum and maximum.",
    "choice", "mean", choices=("mean", "midrange", "minmax"),
)  # fmt: skip
_COST = Option(
    "C", "Cost", "Higher values fit the training data more closely.", "float", 1.0, 1e-6, 1e6
)
_POOL = (_POOL_SIZE, _SIGMA2, _WIDTH, _SCALING)


def _mildm(name: str, summary: str) -> Entry:
    return Entry(
        name, summary, f"mildm_core.mappings.mildm:{name}", "mapping", (*_POOL, _CANDIDATES),
        "Discriminative mapping (MILDM)", _MILDM_PAPER, workloads.mildm, shares_work="scores",
    )  # fmt: skip


METHODS = (
    Entry(
        "auto",
        "Tries several views of the data and blends the best. Usually the most accurate.",
        "mildm_core.learners.auto:Auto",
        "learner",
        family="Automatic",
        workload=workloads.auto,
    ),
    _mildm("aMILLDM", "Compares bags with the most telling instance of each training bag."),
    _mildm("pMILLDM", "Compares bags with the most telling instance of each positive bag."),
    _mildm("aMILGDM", "Compares bags with the most telling instances, from whichever bags."),
    _mildm("pMILGDM", "Compares bags with the most telling instances of the positive bags."),
    Entry(
        "MILES",
        "Compares bags with every training instance.",
        "mildm_core.mappings.miles:MILES",
        "mapping",
        _POOL,
        "Other pools",
        "The mapping of Y. Chen, J. Bi and J. Wang. MILES: multiple-instance learning via embedded "
        "instance selection. IEEE Transactions on Pattern Analysis and Machine Intelligence, "
        "28(12), 2006." + _AS_USED,
        workloads.miles,
    ),
    Entry(
        "pMILIS",
        "Compares bags with the least negative instance of each positive bag.",
        "mildm_core.mappings.milis:pMILIS",
        "mapping",
        (*_POOL, _NEIGHBOURS),
        "Other pools",
        _MILIS_PAPER,
        workloads.milis,
        shares_work="negative density",
    ),
    Entry(
        "aMILIS",
        "Compares bags with the least negative instance of each training bag.",
        "mildm_core.mappings.milis:aMILIS",
        "mapping",
        (*_POOL, _NEIGHBOURS, _NEGATIVES),
        "Other pools",
        _MILIS_PAPER,
        workloads.milis,
        shares_work="negative density",
    ),
    Entry(
        "MILFM",
        "Compares bags with all instances of positive bags, and typical negative ones.",
        "mildm_core.mappings.milfm:MILFM",
        "mapping",
        _POOL,
        "Other pools",
        "The mapping of R. Hong et al. Image annotation by multiple-instance learning with "
        "discriminative feature mapping and selection. IEEE Transactions on Cybernetics, 44(5), "
        "2014." + _AS_USED,
        workloads.milfm,
    ),
    Entry(
        "MILMR",
        "Replaces each bag with its average instance.",
        "mildm_core.mappings.summaries:MILMR",
        "mapping",
        (_SUMMARY,),
        "Simple baselines",
        "L. Dong. A comparison of multi-instance learning algorithms. University of Waikato, 2006.",
        workloads.milmr,
    ),
    Entry(
        "MILWA",
        "Gives every instance its bag's label, then lets a bag's instances vote.",
        "mildm_core.learners.wrapper:MILWA",
        "wrapper",
        (),
        "Simple baselines",
        "E. Frank and X. Xu. Applying propositional learning algorithms to multi-instance data. "
        "University of Waikato, 2003.",
        workloads.milwa,
    ),
    Entry(
        "MILIR",
        "Replaces each bag with its least negative instance.",
        "mildm_core.mappings.milis:MILIR",
        "mapping",
        (_NEIGHBOURS, _SIGMA2, _WIDTH, _SCALING),
        "Simple baselines",
        "J. Wu, Z. Hong, S. Pan, X. Zhu, C. Zhang and Z. Cai. Multi-graph learning with positive "
        "and unlabeled bags. SIAM International Conference on Data Mining, 2014.",
        workloads.milir,
        shares_work="negative density",
    ),
    Entry(
        "MISVM",
        "A support vector machine that works out which instances are the positive ones.",
        "mildm_core.learners.misvm:MISVM",
        "learner",
        (_COST,),
        "Direct learners",
        "S. Andrews, I. Tsochantaridis and T. Hofmann. Support vector machines for "
        "multiple-instance learning. Neural Information Processing Systems, 2003.",
    ),
    Entry(
        "MILR",
        "Logistic regression in which one positive instance makes a bag positive.",
        "mildm_core.learners.milr:MILR",
        "learner",
        (Option("ridge", "Ridge", "Higher values give a simpler model.", "float", 1.0, 0, 1e6),),
        "Direct learners",
        "Logistic instances joined by noisy-OR: the model of Weka's MILR (University of Waikato) "
        "under its default assumption.",
    ),
    Entry(
        "MIEMDD",
        "Looks for one point that positive bags come near and negative bags do not.",
        "mildm_core.learners.emdd:MIEMDD",
        "learner",
        (Option("starts", "Starts", "How many instances to search from.", "int", 3, 1, 256),),
        "Direct learners",
        "Q. Zhang and S. Goldman. EM-DD: an improved multiple-instance learning technique. "
        "Neural Information Processing Systems, 2001.",
    ),
    Entry(
        "MIBoost",
        "Adds up many one-feature rules, each correcting those before it.",
        "mildm_core.learners.miboost:MIBoost",
        "learner",
        (Option("rounds", "Rounds", "The most rules to add up.", "int", 50, 1, 10_000),),
        "Direct learners",
        "X. Xu and E. Frank. Logistic regression and boosting for labeled bags of instances. "
        "Pacific-Asia Conference on Knowledge Discovery and Data Mining, 2004.",
    ),
    Entry(
        "MInD",
        "Describes each bag by its distance from every training bag.",
        "mildm_core.learners.mind:MInD",
        "learner",
        (),
        "Direct learners",
        "V. Cheplygina, D. M. Tax and M. Loog. Multiple instance learning with bag "
        "dissimilarities. Pattern Recognition, 48(1), 2015.",
        workloads.mind,
    ),
)

CLASSIFIERS = (
    Entry(
        "ib1",
        "Nearest neighbour: takes the label of the most similar training bag.",
        "mildm_core.classifiers.ib1:IB1",
        "classifier",
        workload=workloads.ib1,
    ),
    Entry(
        "nb",
        "Naive Bayes: weighs the evidence of each feature separately.",
        "mildm_core.classifiers.bayes:NaiveBayes",
        "classifier",
        workload=workloads.naive_bayes,
    ),
    Entry(
        "j48",
        "C4.5 decision tree: asks a series of yes-or-no questions.",
        "mildm_core.classifiers.c45:C45",
        "classifier",
        (
            Option("confidence", "Confidence", "Lower values prune the tree more.", "float", 0.25,
                   1e-6, 0.5),
            Option("min_leaf", "Smallest leaf", "The fewest rows in a branch.", "int", 2, 1),
        ),
        workload=workloads.tree,
    ),
    Entry(
        "svm",
        "Linear support vector machine: finds the widest gap between the classes.",
        "mildm_core.classifiers.svm:LinearSVM",
        "classifier",
        (_COST,),
        workload=workloads.svm,
    ),
)  # fmt: skip
