"""Translation probabilities: priors from dictionaries and spelling, and EM."""
