"""The bodies of requests, and the replies that OpenAPI describes."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from askroute.records import MAX_QUESTION_LENGTH, Decision, Stage

MAX_QUESTIONS = 1000
MAX_TOP = 100
MAX_ANSWERS = 20_000
"""In one response, which is built in memory."""

Question = Annotated[str, Field(max_length=MAX_QUESTION_LENGTH, examples=["My card never came"])]
Name = Annotated[str, Field(max_length=1000)]
Text = Annotated[str, Field(max_length=1_000_000)]


class Body(BaseModel):
    """A misspelt field is refused: ignored, it would drop a filter or an edit without a word."""

    model_config = ConfigDict(extra="forbid", strict=True)


class AskOptions(Body):
    top: int = Field(3, ge=1, le=MAX_TOP, description="How many answers to return.")
    category: Name | None = Field(None, description="Search only this category and those below it.")
    where: dict[Name, Name] | None = Field(None, description="Metadata that must match. Admin only.")
    record: bool = Field(True, description="Whether an unanswered question joins the review queue.")


class Ask(AskOptions):
    question: Question


class AskMany(AskOptions):
    questions: list[Question] = Field(max_length=MAX_QUESTIONS)

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if len(self.questions) * self.top > MAX_ANSWERS:
            raise ValueError(f"the reply would hold over {MAX_ANSWERS:,} answers. Send fewer, or lower top")
        return self


class Feedback(Body):
    question: Question
    correct: bool = Field(description="Whether the reply to the question was right.")


class NewEntry(Body):
    question: Question
    answer: Text | None = None
    answer_id: Name | None = Field(None, description="With no `answer`, joins the stored answer of this id.")
    category: Name | None = None
    metadata: dict[Name, Any] = {}


class NewEntries(Body):
    entries: list[NewEntry] = Field(min_length=1)


class AnswerEdit(Body):
    answer: Text | None = Field(None, description="New text, for all of the answer's questions.")
    category: Name | None = Field(None, description="An empty string clears it.")


class EntryEdit(AnswerEdit):
    question: Question | None = None
    answer_id: Name | None = Field(None, description="Moves the question to this answer.")


class Queued(Body):
    ids: list[Name] = Field(min_length=1, description="The `ids` of a group, or some of them.")


class Attachment(Queued):
    answer_id: Name


class NewAnswer(Queued):
    answer: Text
    category: Name | None = None
    question: Question | None = Field(None, description="A clean wording, stored as the first question.")


class Answer(BaseModel):
    id: str
    text: str | None
    category: str | None
    score: float
    matched_question: str = Field("", description="Only with the admin key or --expose-stored.")
    metadata: dict[str, Any] = Field({}, description="Only with the admin key or --expose-stored.")


class Reply(BaseModel):
    question: str
    decision: Decision
    confidence: float
    category: str | None
    category_confidence: float | None
    offer: int = Field(description="How many of the answers to show.")
    stage: Stage
    answers: list[Answer]


class Replies(BaseModel):
    replies: list[Reply]


class Entry(BaseModel):
    id: str
    question: str
    answer_id: str | None
    answer: str | None = Field(description="As it is stored, which may be HTML.")
    answer_text: str | None = Field(description="The answer as readable text.")
    category: str | None
    metadata: dict[str, Any]


class EntryPage(BaseModel):
    total: int
    entries: list[Entry]


class Change(BaseModel):
    added: int
    updated: int
    removed: int
    unchanged: int
    entries: list[Entry] = Field(description="Those added or updated. An edited entry may have a new id.")


class Problem(BaseModel):
    code: str
    message: str


class Failure(BaseModel):
    error: Problem
