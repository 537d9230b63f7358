"""Published BERT models: fetching them, converting them and running them on CTranslate2."""
