"""Text as the models see it: normal form, words, n-grams and word vectors."""
