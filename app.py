"""The dashboard's router: `streamlit run app.py`."""

import streamlit as st

from pages.ui import frame, routes, shell, state

TITLES = (
    "Threshold",
    "Curves",
    "Calibration",
    "Multiclass",
    "Errors",
    "Compare",
    "Label",
    "Report",
)


def to_upload() -> None:
    st.switch_page("pages/upload.py")


def main() -> None:
    st.set_page_config(page_title="evalcore", layout="wide")
    attached = shell.attach()
    idle = frame.idle_pages(state.holder().session) if attached else {"Label"}
    pages = [
        st.Page("pages/upload.py", title="Upload", url_path="start", default=True),
        *(
            st.Page(
                f"pages/{title.lower()}.py",
                title=title,
                visibility="hidden" if title in idle else "visible",
            )
            for title in TITLES
        ),
        st.Page(to_upload, url_path="upload", visibility="hidden"),  # the default page has no path
    ]
    page = st.navigation(pages, position="top")
    shell.mount()
    if attached:
        page.run()


# With a plain script, a cold link to a page would skip this file.
app = st.App(main, routes=routes.for_pages(["upload", *map(str.lower, TITLES)]))
