"""Fits the classifier and the exponent formula on the corpus, and writes their JSON files."""
