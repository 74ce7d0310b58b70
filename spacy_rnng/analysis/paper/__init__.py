"""The experiments of Kuncoro et al. 2017, from training to the report."""
