"""Answers about members, their fields and the categories made of them."""

from pydantic import Field

from .common import Answer, ListAnswer, Who
from .writes import Written


class Member(Who):
    aliases: list[str] = Field(description="Further keys, such as an id in another federation.")
    fields: dict[str, str]


class MemberWritten(Written, Member):
    pass


class Members(ListAnswer):
    list_field = "members"
    members: list[Member] = Field(description="In order of name.")
    total: int
    offset: int


class MemberField(Answer):
    name: str
    public: bool


class MemberFieldList(ListAnswer):
    list_field = "fields"
    fields: list[MemberField]


class Category(Answer):
    name: str
    where: list[str] = Field(description="Its conditions. They are empty for a visitor, as they may be private.")


class Categories(ListAnswer):
    list_field = "categories"
    categories: list[Category]
