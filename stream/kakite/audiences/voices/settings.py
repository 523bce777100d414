"""What `kakite voices` is asked."""

from typing import ClassVar, Self

from pydantic import Field, PositiveInt, model_validator

from kakite.audiences.settings import Every, TallySettings


class VoicesSettings(TallySettings):
    mean_field: ClassVar[tuple[()]] = ()  # type: ignore[misc]  # nothing is averaged
    versus: str | None = Field(
        None, description="Compare each `--audience` with this one, instead of with the rest."
    )
    every: Every | None = Field(
        None, description="List what rose in each period since the one before."
    )
    top: int = Field(
        10, ge=1, le=1000, description="Subjects in each list. Half as many words of style follow."
    )
    examples: int = Field(
        0, ge=0, le=10, description="Sentences to show for each term, from writers of any kind."
    )
    jobs: PositiveInt = Field(
        1, description="Processes to find the terms with. The lists are the same for any number."
    )

    @model_validator(mode="after")
    def _compares_one_way(self) -> Self:
        if self.versus is not None and self.every:
            raise ValueError("give --versus to compare audiences or --every to compare periods")
        if self.versus is not None and not self.audience:
            raise ValueError("--versus needs an --audience to compare with")
        return self
