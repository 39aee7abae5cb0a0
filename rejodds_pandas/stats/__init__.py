"""Formulas on arrays, in logs. Nothing here knows pandas."""
