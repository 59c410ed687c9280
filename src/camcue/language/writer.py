"""Choose a text's tokens: the model's likeliest, within the rules of good prose and of guidance."""

import re
from collections.abc import Collection

import torch
from transformers import PreTrainedTokenizerBase

from camcue.language.contract import Draft, Request
from camcue.language.phrases import camera_is_subject, find_claims
from camcue.language.prose import ends_sentence, repeats

_CANDIDATES = 64
_REPETITION_PENALTY = 1.0  # in logits, on words that the text has used
_LONG_SENTENCE_TOKENS = 32  # from here on a full stop grows likelier, until it wins
_FULL_STOP_GAIN = 0.3  # logits a token
_NOT_PROSE = re.compile(r"[\n*#`|<>\[\]]")


class Writer:
    """One text. Guided, it alternates the model's own sentences with sentences that open with a cue."""

    def __init__(
        self, request: Request, tokenizer: PreTrainedTokenizerBase, end_tokens: Collection[int]
    ) -> None:
        self.draft = Draft()
        self._request, self._tokenizer, self._end_tokens = request, tokenizer, end_tokens
        self._cues = list(request.cues or ())
        self._tokens: list[int] = []
        self._sentence_start = 0  # in tokens; a cue is not counted as part of its sentence
        self._free_from = 0  # in characters: the end of the last cue
        self._full_stop = self._encode(".")[-1]

    def advance(self, logits: torch.Tensor) -> list[int]:
        """Grow the draft, given the (vocabulary,) logits after it. Returns the new tokens; none at the end."""
        text = self.draft.text
        token = self._choose(logits)
        if token in self._end_tokens or (
            ends_sentence(text) and self._extended(token)[len(text) :][:1].isspace()
        ):
            self._sentence_start = len(self._tokens)
            if self._cues:
                return self._force(f" {self._cues.pop(0)}")
            if token in self._end_tokens or self._own_words() >= self._request.words:
                return []
        self.draft = Draft(self._extended(token), self.draft.forced_words)
        self._tokens.append(token)
        return [token]

    def _choose(self, logits: torch.Tensor) -> int:
        scores = logits.clone()
        scores[self._tokens] -= _REPETITION_PENALTY
        overrun = len(self._tokens) - self._sentence_start - _LONG_SENTENCE_TOKENS
        scores[self._full_stop] = logits[self._full_stop] + _FULL_STOP_GAIN * max(overrun, 0)
        allowed = (token for token in scores.topk(_CANDIDATES).indices.tolist() if self._allows(token))
        return next(allowed, self._full_stop)

    def _allows(self, token: int) -> bool:
        text = self.draft.text
        if token in self._end_tokens:
            return ends_sentence(text) and self._own_words() >= max(
                2 * self.draft.forced_words, self._request.words // 2
            )
        longer = self._extended(token)
        if longer == text or _NOT_PROSE.search(longer) or repeats(longer):
            return False
        if self._request.cues is None:
            return True
        own = longer[self._free_from :]
        return not camera_is_subject(own) and all(c.end <= self._free_from for c in find_claims(longer))

    def _force(self, cue: str) -> list[int]:
        tokens = self._encode(cue)
        self._tokens += tokens
        self.draft = Draft(self._extended(), self.draft.forced_words + len(cue.split()))
        self._sentence_start, self._free_from = len(self._tokens), len(self.draft.text)
        return tokens

    def _own_words(self) -> int:
        return len(self.draft.text.split()) - self.draft.forced_words

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False)

    def _extended(self, *tokens: int) -> str:
        return self._tokenizer.decode([*self._tokens, *tokens], skip_special_tokens=True).lstrip()
