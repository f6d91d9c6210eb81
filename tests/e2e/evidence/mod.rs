//! `verify`, `rehearse`, `audit` and the report.
