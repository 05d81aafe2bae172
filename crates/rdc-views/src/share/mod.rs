//! A capture's summary as a link or a report.
