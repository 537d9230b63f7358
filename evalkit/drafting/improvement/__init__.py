"""A rubric revised from its reviewers' labels, and tried on labels that were held out."""
