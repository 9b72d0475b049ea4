"""Metrics, causes and the verdict, as pure code. All but `report` import numpy, so import them where they are used."""
