"""`extract` and `inspect` over HTTP, in our JSON and in the protocol of Apache Tika."""
