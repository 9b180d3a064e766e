"""Term pairs: how is *wheel* related to *bicycle*?"""
