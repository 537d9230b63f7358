"""Model calls: retries, pacing, cost and stored replies. Nothing else imports litellm."""
