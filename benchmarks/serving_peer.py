"""The usual way to serve an FAQ: FastAPI, sentence-transformers and exact search in numpy."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel
from sentence_transformers import SentenceTransformer

from benchmarks.data import DataSet, questions_of
from benchmarks.http_load import HOST


class Ask(BaseModel):
    question: str
    top: int = 3


def create_app(data: DataSet, vectors: Path, *, threaded: bool) -> FastAPI:
    model = SentenceTransformer(data.encoder, device="cpu")
    if not vectors.exists():
        np.save(vectors, model.encode(questions_of(data.train), normalize_embeddings=True))
    stored = np.load(vectors)

    def ask(body: Ask) -> dict[str, Any]:
        scores = stored @ model.encode(body.question, normalize_embeddings=True)
        best = sorted(np.argpartition(-scores, body.top)[: body.top], key=lambda row: -scores[row])
        return {"answers": [data.train[row] | {"score": float(scores[row])} for row in best]}

    async def ask_on_the_loop(body: Ask) -> dict[str, Any]:
        return ask(body)

    app = FastAPI()
    app.post("/v1/ask")(ask if threaded else ask_on_the_loop)
    app.get("/healthz")(lambda: {"status": "ok"})
    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("vectors", type=Path, help="A .npy file that keeps the stored questions' vectors.")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--threaded", action="store_true", help="Answer on FastAPI's thread pool.")
    options = parser.parse_args()
    app = create_app(DataSet.read(options.data), options.vectors, threaded=options.threaded)
    uvicorn.run(app, host=HOST, port=options.port, log_level="warning")
