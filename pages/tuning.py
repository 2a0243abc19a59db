import streamlit as st

st.title("tuning")
