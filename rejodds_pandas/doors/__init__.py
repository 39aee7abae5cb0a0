"""The accessor's methods, by topic. Each only forwards to the analysis layer."""
