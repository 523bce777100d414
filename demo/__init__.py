"""A tour of kakite on sample reviews, which were written for it by a language model."""
