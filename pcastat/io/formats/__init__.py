"""One module a file format: bytes in, cells out."""

DELIMITED = (".csv", ".tsv", ".txt", ".dat", ".data", ".tab", ".prn", "")
WORKBOOK = (".xlsx", ".xlsm", ".xls", ".ods")
PARQUET, STATISTICAL = (".parquet", ".pq"), (".sav", ".zsav", ".dta")
MATLAB, R = (".mat",), (".rds", ".rda", ".rdata")
