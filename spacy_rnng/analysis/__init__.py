"""What users do with a trained model: surprisal tables, test suites and generation."""
