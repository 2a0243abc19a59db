"""Fit the booster to every column of a table, and play through its stages."""

import streamlit as st

st.title("Model", anchor=False)
