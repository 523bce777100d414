"""Rows become sums: one set for each group, and second moments pooled over all groups."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from kakite.arrays import Floats, Ints, Mask
from kakite.audiences.layout import PROFILE, Layout, StructuredArray, flat
from kakite.records.schema import DOMAINS, REASONS

# A group has several sets of sums, its planes, which weigh a record differently: 1 in the first,
# and for each mean field, 1 if the record has a number, and that number.
ALL, VALUED, TIMES_VALUE = 0, slice(1, None, 2), slice(2, None, 2)
ROUNDING = 5e-5  # of published numbers; a class whose prior is this small shows no evidence


@dataclass(frozen=True)
class PooledMoments:
    """Covariances over all scored records. Traits are the evidence, then the wording profile."""

    covariance: Floats  # (traits, traits)
    p_by_evidence: Floats  # (classes, classes)


class Sums:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.groups: StructuredArray = np.zeros((0, 1 + 2 * layout.mean_fields), layout.sums)
        side = 1 + 2 * layout.width + PROFILE
        self.products = np.zeros((side, side))  # of (1, p, traits) with itself

    def add(self, rows: StructuredArray, groups: Ints, weight: Floats | int) -> None:
        """Count the rows in their groups; a weight of -1 takes them back."""
        terms = self._terms(rows)
        groups, places = np.unique(groups, return_inverse=True)
        self._reserve(groups[-1] + 1)
        weightings = np.ones((self.groups.shape[1], len(rows)))
        weightings[VALUED] = ~np.isnan(rows["value"].T)
        weightings[TIMES_VALUE] = np.nan_to_num(rows["value"].T)
        for plane, weights in enumerate(weightings):
            members = sparse.csr_array((weight * weights, (places, np.arange(len(rows)))))
            flat(self.groups)[groups, plane] += members @ flat(terms)
        joint = np.c_[terms["scored"], rows["p"], terms["traits"]]
        self.products += (joint.T * (weight * terms["scored"])) @ joint

    def pooled(self) -> PooledMoments:
        count, width = self.products[0, 0], self.layout.width
        products = self.products / max(count, 1)
        mean = products[0]
        covariance = products - np.outer(mean, mean)
        p, traits = slice(1, 1 + width), slice(1 + width, None)
        return PooledMoments(covariance[traits, traits], covariance[p, traits][:, :width])

    def _reserve(self, groups: int) -> None:
        if groups > len(self.groups):
            more = max(groups - len(self.groups), len(self.groups) // 4)
            spare = np.zeros((more, self.groups.shape[1]), self.layout.sums)
            self.groups = np.concatenate([self.groups, spare])

    def _terms(self, rows: StructuredArray) -> StructuredArray:
        """What each row adds to its group."""
        terms = np.zeros(len(rows), self.layout.sums)
        scored = rows["p"].sum(axis=1) > 0
        known = scored | (rows["declared"] >= 0).any(axis=1)
        terms["records"], terms["scored"], terms["known"] = 1, scored, known
        terms["p"], terms["prior"] = rows["p"], rows["prior"] * scored[:, None]
        terms["value"] = np.nan_to_num(rows["value"]) * known[:, None]
        # Dividing by the prior leaves what the text alone says, whatever the tracker believed.
        ratios = scored[:, None] * (rows["p"].astype(float) + ROUNDING) / (rows["prior"] + ROUNDING)
        for attribute, span in enumerate(self.layout.spans):
            evidence = ratios[:, span] / np.maximum(ratios[:, span].sum(1, keepdims=True), 1e-9)
            declared = rows["declared"][:, attribute]
            said = _one_hot(declared, span.stop - span.start)
            terms["traits"][:, span] = evidence
            terms["declared"][:, span] = said
            terms["checked"][:, span] = said * scored[:, None]
            terms["checked_evidence"][:, span] = evidence * (declared >= 0)[:, None]
        if self.layout.cells:
            cells = self._cells(rows, scored, terms["declared"])
            complete = rows["declared"].min(axis=1) >= 0
            terms["declared_cells"] = cells * complete[:, None]
            terms["guessed_cells"] = cells * (known & ~complete)[:, None]
        counts = rows["profile"] * scored[:, None] * 1.0
        # Scaled so that short and long texts are about equally noisy.
        lengths = np.maximum(counts.sum(axis=1, keepdims=True), 1)
        terms["traits"][:, self.layout.width :] = counts / np.sqrt(lengths)
        terms["reasons"] = _one_hot(rows["reason"], len(REASONS))
        terms["domains"] = _one_hot(rows["domain"], len(DOMAINS))
        terms["writers"] = _one_hot(rows["writer"], terms["writers"].shape[1])
        return terms

    def _cells(self, rows: StructuredArray, scored: Mask, said: Floats) -> Floats:
        """(rows, cells) The product over attributes of the label, or else `p`, or else `prior`."""
        guessed = np.where(scored[:, None], rows["p"], rows["prior"]).astype(float) + 1e-9
        cells = np.ones((len(rows), 1))
        for declared, span in zip(rows["declared"].T, self.layout.spans, strict=True):
            guess = guessed[:, span] / guessed[:, span].sum(axis=1, keepdims=True)
            own = np.where(declared[:, None] >= 0, said[:, span], guess)
            cells = (cells[:, :, None] * own[:, None, :]).reshape(len(rows), -1)
        return cells


def merge(
    sums: StructuredArray, parents: Ints, count: int, among: Mask | slice = slice(None)
) -> StructuredArray:
    """Add up groups that share a parent: (groups, planes) to (count, planes).

    `parents` are those of the groups `among` them, which need not be copied out.
    """
    places = np.arange(len(sums))[among]
    members = sparse.csr_array((np.ones(len(places)), (parents, places)), shape=(count, len(sums)))
    merged = np.zeros((count, sums.shape[1]), sums.dtype)
    merged.view(np.float64)[:] = members @ sums.view(np.float64)
    return merged


def _one_hot(codes: StructuredArray, size: int) -> Floats:
    return np.asarray(codes[..., None] == np.arange(size), dtype=float)
