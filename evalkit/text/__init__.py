"""Text in English, German and Chinese: folding, sentences, phrases, quotes, numbers."""
