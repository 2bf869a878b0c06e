"""How each built-in method works, as a paper's methods section would say it."""

from mildm_core.catalog.entries import Entry

_MAPPING = (
    "A pool method describes each bag by its similarity to each member of a pool of training "
    "instances: exp(−d²/σ²), where d is the Euclidean distance from the member to the bag's "
    "nearest instance. Unless it is given, σ² is the training instances' total variance times the "
    "relative σ². A classifier or regressor then learns from these vectors."
)
_MILDM = (
    "Discriminative mapping (MILDM) scores each training instance by how far its similarities "
    "separate bags with unlike labels while keeping those with like labels together."
)
_NEGATIVE_DENSITY = (
    "An instance's negative density is its mean similarity to its nearest instances in the "
    "negative training bags."
)

_DESCRIPTIONS = {
    "auto": (
        "A stacked ensemble of up to about twenty models, on features scaled to "
        "their training range or "
        "ranks. Kernel ridge models, with linear and negative-distance kernels, describe a bag by "
        "its distances to reference instances, Gaussian functions of those, its mean distances to "
        "reference bags, or its size and each feature's minimum, maximum and mean; for numeric "
        "labels, also by sums. Their penalties are chosen, and their held-out scores found, by "
        "leave-one-out. A model on screened summaries, and models that take the soft maximum of a "
        "learned instance score, are scored in 5 inner folds. Where the typical bag has 64 "
        "instances or more, linear models on the shares of common and rare kinds of instance are "
        "added. Where the features are sparse marks of 0 or 1, the models are instead kernel ridge "
        "regression with Tanimoto's similarity of the square roots of the bags' totals, and the "
        "screened summaries. The models' weights are a non-negative least-squares fit of the "
        "held-out scores to "
        "the labels, shrunk towards the models that do best alone. Classes weigh equally, and the "
        "threshold lies midway between their mean held-out scores. Large data is subsampled "
        "deterministically. All of this uses the training bags only."
    ),
    "aMILLDM": "Its pool is the best-scoring instance of each training bag.",
    "pMILLDM": "Its pool is the best-scoring instance of each positive training bag.",
    "aMILGDM": (
        "Its pool is the best-scoring instances of all the training bags, by default as many as "
        "there are bags."
    ),
    "pMILGDM": (
        "Its pool is the best-scoring instances of the positive training bags, by default as many "
        "as there are such bags."
    ),
    "MILES": "Its pool is every training instance or, if smaller, a fixed random sample of them.",
    "pMILIS": "Its pool is each positive bag's instance of lowest negative density.",
    "aMILIS": (
        "Its pool is each positive bag's instance of lowest negative density, and one instance of "
        "each negative bag, chosen by the same density."
    ),
    "MILFM": (
        "Its pool is all the instances of positive bags, and as many k-means centres of the "
        "negative instances as there are positive bags."
    ),
    "MILMR": "A classifier or regressor learns from a summary of each feature over a bag.",
    "MILWA": (
        "A classifier learns from instances that take their bag's label, weighted so that bags "
        "count equally. A bag's score is the geometric mean of its instances' scores."
    ),
    "MILIR": "A classifier learns from each bag's instance of lowest negative density.",
    "MISVM": (
        "mi-SVM: a linear support vector machine and the labels inside positive bags are updated "
        "in turn until stable. A bag scores as its highest instance, and the threshold makes the "
        "fewest errors on the training bags."
    ),
    "MILR": (
        "Logistic regression on standardised features of instances, with a ridge penalty. Their "
        "probabilities are joined into the bag's by noisy-OR."
    ),
    "MIEMDD": (
        "EM-DD: finds a point, and a weight for each feature, such that only positive bags have an "
        "instance nearby. The start of lowest loss is kept, and the threshold makes the fewest "
        "errors on the training bags."
    ),
    "MIBoost": "Boosting of decision stumps on instances, with a loss on bags.",
    "Census": (
        "Skewed features are transformed by asinh, and k-means finds up to 40 common kinds of "
        "instance, after each bag's own shift is removed. Within each, a search finds rare kinds "
        "that go with the label. Linear models learn from a bag's shares of these kinds."
    ),
    "MInD": (
        "Ridge models on the mean, over a bag's instances, of the distance to each reference bag, "
        "with standardised features."
    ),
    "CitationKNN": (
        "Two bags are as far apart as their closest instances, on features scaled to their range. "
        "The nearest training bags vote, as do those that have the bag among their own nearest."
    ),
    "MISMO": (
        "A support vector machine whose kernel is the mean of exp(−d²/σ²) over all pairs of two "
        "bags' instances, on features scaled to their range."
    ),
    "ib1": "The nearest neighbour, by Euclidean distance on min-max scaled inputs.",
    "nb": "Naive Bayes, with a normal density for each input in each class.",
    "j48": "A C4.5 decision tree, with gain ratio, pessimistic pruning and subtree raising.",
    "svm": "A linear support vector machine on min-max scaled inputs.",
    "ridge": "Linear regression with a ridge penalty.",
}


def description_of(entry: Entry) -> str:
    """A plug-in is described by its summary."""
    return _DESCRIPTIONS.get(entry.name, entry.summary)


def background_of(entry: Entry) -> list[str]:
    """What an entry's description builds on. Entries share these passages, to be given once."""
    if entry.name not in _DESCRIPTIONS:
        return []
    passages = {
        _MAPPING: entry.has_pool,
        _MILDM: entry.shares_work == "scores",
        _NEGATIVE_DENSITY: entry.shares_work == "negative density",
    }
    return [passage for passage, applies in passages.items() if applies]
