"""Relational patterns: does "reduce the risk of" mean "prevent"?"""
