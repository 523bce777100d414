"""Coordinates in which the estimate falls apart into independent scalar problems."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag, null_space

from kakite.arrays import Floats, Ints
from kakite.audiences.estimate.cells import product
from kakite.audiences.layout import Layout, StructuredArray
from kakite.audiences.tally.sums import PooledMoments
from kakite.mix.groups import Response
from kakite.mix.moves import smooth_move
from kakite.records.labels import decades_of

RIDGE = 1e-6
PSEUDO_LABELS = 50
"""What the mean of `p` counts for, beside the labels, in the variance of a class."""


@dataclass(frozen=True)
class Axes:
    """The canonical correlation of each attribute's class (one-hot) with its evidence.

    k classes give k - 1 axes. Along each, class and evidence have unit variance and correlation
    `rho`, so a real shift of the mix by x moves the mean evidence by only rho * x.

    Further axes, with no evidence, span the association of the attributes: what their table of
    cells holds beyond its margins. Each attribute is an *effect*, and the association is the last.
    Columns are all attributes' classes, and then the cells.
    """

    layout: Layout
    mix: Floats  # (classes,) the origin of the classes: the mean of p
    evidence: Floats  # (classes,) the origin of the evidence
    effect: Ints  # (axes,)
    response: Response
    from_mix: Floats  # (columns, axes)
    to_mix: Floats  # (axes, columns)
    from_evidence: Floats  # (classes, axes)
    probes: Floats  # (traits, probes): whitened directions that a shift of the mix leaves alone

    @classmethod
    def fit(cls, layout: Layout, pooled: PooledMoments, whole: StructuredArray) -> "Axes":
        """`whole` is the sums of all records."""
        width, scored = layout.width, max(whole["scored"], 1)
        mix = np.concatenate([_normalised(whole["p"][span] / scored) for span in layout.spans])
        # A class's variance follows its true share, of which labels say more than the model.
        usual = [
            _normalised(whole["declared"][span] + PSEUDO_LABELS * mix[span])
            for span in layout.spans
        ]
        ages = [bool(decades_of(classes)) for classes in layout.classes.values()]
        parts = [_attribute(pooled, *each) for each in zip(layout.spans, usual, ages, strict=True)]
        parts.append(_association(usual if layout.cells else []))
        rho, move, from_mix, to_mix, from_evidence = zip(*parts, strict=True)
        effect = np.arange(len(rho)).repeat(list(map(len, rho)))
        evidence = pooled.covariance[:width, :width] + RIDGE * np.eye(width)
        explained = np.linalg.solve(evidence, pooled.covariance[:width, width:])
        residual = np.vstack([-explained, np.eye(explained.shape[1])])
        return cls(
            layout=layout,
            mix=mix,
            evidence=whole["traits"][:width] / scored,
            effect=effect,
            response=Response(
                np.concatenate(rho), np.concatenate(move), np.array([*ages, False])[effect]
            ),
            from_mix=block_diag(*from_mix),
            to_mix=block_diag(*to_mix),
            from_evidence=block_diag(*from_evidence),
            probes=residual @ _whitener(residual.T @ pooled.covariance @ residual),
        )

    @property
    def rho(self) -> Floats:
        return self.response.rho

    def by_class(self, counts: Floats) -> Floats:
        """(groups, effects) as (groups, classes)."""
        return counts[:, : len(self.layout.shape)].repeat(self.layout.shape, axis=1)

    def predict(self, evidence: Floats, count: Floats) -> Floats:
        """(groups, axes) The classes' sum that plain averaging expects of this summed evidence.

        `count`, (groups, effects), is how many records are in the sum.
        """
        return self.rho * ((evidence - self.by_class(count) * self.evidence) @ self.from_evidence)


def _attribute(pooled: PooledMoments, span: slice, mix: Floats, ordered: bool) -> list[Floats]:
    # Shares add up to one, so the smallest eigenvalue is zero: leave that direction out.
    variances, directions = np.linalg.eigh(np.diag(mix) - np.outer(mix, mix))
    spread, directions = np.sqrt(variances[1:]), directions[:, 1:]
    whitener = _whitener(pooled.covariance[span, span] + RIDGE * np.eye(len(mix)))
    cross = (directions / spread).T @ pooled.p_by_evidence[span, span] @ whitener
    left, rho, right = np.linalg.svd(cross, full_matrices=False)
    from_mix, to_mix = directions / spread @ left, (directions * spread @ left).T
    move = ((from_mix.T @ smooth_move(mix, ordered)) ** 2).sum(axis=1)
    return [np.clip(rho, 0.02, 0.999), move, from_mix, to_mix, whitener @ right.T]


def _association(mixes: list[Floats]) -> list[Floats]:
    root, free = np.ones((0, 1)), np.ones((0, 0))
    if mixes:
        root = np.sqrt(product([mix[None] for mix in mixes])).reshape(-1, 1)
        places = np.indices([len(mix) for mix in mixes]).reshape(len(mixes), -1)
        classes = [np.eye(len(mix))[own] for mix, own in zip(mixes, places, strict=True)]
        free = null_space((np.hstack(classes) * root).T)
    none = np.zeros(free.shape[1])
    return [none, none, free / root, (free * root).T, np.zeros((0, len(none)))]


def _normalised(counts: Floats) -> Floats:
    """No class is impossible."""
    shares = np.maximum(counts / max(counts.sum(), 1e-9), 1e-4)
    return np.asarray(shares / shares.sum())


def _whitener(covariance: Floats) -> Floats:
    """Maps onto the directions that vary at all, with unit variance."""
    variances, directions = np.linalg.eigh(covariance)
    varies = variances > RIDGE / 10
    return np.asarray(directions[:, varies] / np.sqrt(variances[varies]))
