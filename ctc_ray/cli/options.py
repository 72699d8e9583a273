"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

CorpusPath = Annotated[Path, Argument(help="CSV, TSV, JSON(L), Excel, Parquet or text file, or a folder of texts.")]
OtherCorpus = Annotated[Path | None, Option("--corpus", help="The documents, unless the clustering holds them.")]
Out = Annotated[Path, Option("--out", metavar="DIR", help="Folder for the result.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a result that is already in that folder.")]
Text = Annotated[list[str] | None, Option("--text", metavar="COLUMN", help="A column of text; repeatable.")]
Id = Annotated[str | None, Option("--id", metavar="COLUMN", help="Column of ids.  [default: id]")]
Label = Annotated[str | None, Option("--label", metavar="COLUMN", help="Column of your labels.  [default: label]")]
Group = Annotated[str | None, Option("--group", metavar="COLUMN", help="Cluster each of its values on its own.")]
QueryColumn = Annotated[str | None, Option("--query-column", metavar="COLUMN", help="Each group's search query.")]
Query = Annotated[str | None, Option("--query", help="The search query that all documents answer.")]
Language = Annotated[str | None, Option("--language", help="For stems and stop words, or none.  [default: detected]")]
TagSeparator = Annotated[str | None, Option("--tag-separator", help="Read labels as tags of several parts.")]
Encoding = Annotated[str | None, Option("--encoding", help="Such as cp1250.  [default: UTF-8, UTF-16 or cp1252]")]
Embeddings = Annotated[
    str | None, Option("--embeddings", metavar="MODEL|FILE.npy", help="A Hugging Face model, its folder, or vectors.")
]
By = Annotated[str | None, Option("--by", metavar="COLUMN", help="Count each cluster's documents by this column.")]
ClusterColumn = Annotated[str | None, Option("--cluster-column", metavar="COLUMN", help="[default: cluster or topic]")]
Synonyms = Annotated[
    Path | None, Option("--synonyms", metavar="FILE", help="Equal words, comma-separated, a set a line.")
]
