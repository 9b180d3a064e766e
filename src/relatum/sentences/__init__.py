"""Marked sentences: what holds between these two entities?"""
