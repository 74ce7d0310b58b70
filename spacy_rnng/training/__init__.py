"""Training one RNNG at a time, in runs that resume, and joining the results."""
