import streamlit as st

st.title("stages")
