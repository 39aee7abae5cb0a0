"""Findings turned into labelled results."""
