"""The steps of `project.yml` and the demo. They are not installed."""
