"""Choose a text's tokens: the model's likeliest, within the rules of good prose and of guidance."""

import re
from collections.abc import Collection

import torch
from transformers import PreTrainedTokenizerBase

from camcue.language.contract import Draft, Request
from camcue.language.guidance import LINKS, strays
from camcue.language.prose import MAX_TOKENS_PER_WORD, ends_sentence, repeats
from camcue.language.wording import VERBS

_CANDIDATES = 64
_REPETITION_PENALTY = 1.0  # in logits, on the tokens that the text has used
_LONG_SENTENCE_TOKENS = 36  # from here on a full stop grows likelier, until it wins
_FULL_STOP_GAIN = 0.3  # logits a token
_OWN_PER_FORCED_WORD = 2
_NOT_PROSE = re.compile(r"[\n*#`|<>\[\]]")


class Writer:
    """One text. Guided, the model sets the scene, finishes a sentence for each cue, and writes on."""

    def __init__(
        self, request: Request, tokenizer: PreTrainedTokenizerBase, end_tokens: Collection[int]
    ) -> None:
        self.draft = Draft()
        self._request, self._tokenizer, self._end_tokens = request, tokenizer, end_tokens
        self._cues = list(request.cues or ())
        self._tokens: list[int] = []
        self._sentence_tokens = 0  # the model's own, in the sentence under way
        self._own_from = 0  # the character after the last cue
        self._after_cue = False
        self._full_stop = self._encode("end.")[-1]
        # A camera verb is judged at its first token. Refused halfway, the model misspells it: "zoos in".
        verbs = [self._encode(f" {form}") for forms in VERBS.values() for form in forms[1:3]]
        self._rest_of_verb = {first: rest for first, *rest in verbs}

    def advance(self, logits: torch.Tensor) -> list[int]:
        """Grow the draft, given the (vocabulary,) logits after it. Returns the new tokens, if any."""
        if self._after_cue:
            self._after_cue = False
            return self._force(self._link(logits))
        token = self._choose(logits)
        if self._starts_sentence(token):
            self._sentence_tokens = 0
            if self._cues and self._has_set_the_scene():
                self._after_cue = True
                return self._force(self._cues.pop(0))
            if token in self._end_tokens or self._has_written(self._request.words):
                return []
        self._tokens.append(token)
        self._sentence_tokens += 1
        self.draft = Draft(self._text(), self.draft.forced_words)
        return [token]

    def _link(self, logits: torch.Tensor) -> str:
        """The likeliest of the links that the text has used least."""
        return max(
            LINKS, key=lambda link: (-self.draft.text.count(link), logits[self._encode(f" {link}")[0]])
        )

    def _choose(self, logits: torch.Tensor) -> int:
        scores = logits.clone()
        scores[self._tokens] -= _REPETITION_PENALTY
        overrun = max(self._sentence_tokens - _LONG_SENTENCE_TOKENS, 0)
        if not ends_sentence(self.draft.text):
            scores[self._full_stop] = logits[self._full_stop] + _FULL_STOP_GAIN * overrun
        allowed = (token for token in scores.topk(_CANDIDATES).indices.tolist() if self._allows(token))
        return next(allowed, self._full_stop)

    def _allows(self, token: int) -> bool:
        if token in self._end_tokens:
            # After its last cue a model is quick to stop, with less said of the scene than in a free text.
            least = self._request.words if self._request.cues else 3 * self._request.words // 4
            return ends_sentence(self.draft.text) and self._has_written(least)
        text = self._text(token)
        if text == self.draft.text or _NOT_PROSE.search(text) or repeats(text):
            return False
        if self._request.cues is None:
            return True
        whole_verb = self._text(token, *self._rest_of_verb.get(token, ()))
        return not any(strays(option, self._own_from) for option in {text, whole_verb})

    def _starts_sentence(self, token: int) -> bool:
        """A full stop ends a sentence unless the token clings to it, as in "3.5"."""
        apart = token in self._end_tokens or self._text(token).removeprefix(self.draft.text)[:1].isspace()
        return ends_sentence(self.draft.text) and (apart or self._sentence_tokens > _LONG_SENTENCE_TOKENS)

    def _has_set_the_scene(self) -> bool:
        """Once the camera is told, a small model only sums up, so most of the scene has to come first."""
        return self.draft.forced_words > 0 or self._has_written(7 * self._request.words // 8)

    def _has_written(self, words: int) -> bool:
        words = max(words, _OWN_PER_FORCED_WORD * self.draft.forced_words)
        own_words = len(self.draft.text.split()) - self.draft.forced_words
        most_tokens = MAX_TOKENS_PER_WORD * (words + self.draft.forced_words)
        return own_words >= words or len(self._tokens) > most_tokens

    def _force(self, words: str) -> list[int]:
        tokens = self._encode(f" {words}")
        self._tokens += tokens
        self.draft = Draft(self._text(), self.draft.forced_words + len(words.split()))
        self._own_from = len(self.draft.text)
        return tokens

    def _encode(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False)

    def _text(self, *more: int) -> str:
        text = self._tokenizer.decode([*self._tokens, *more], skip_special_tokens=True)
        return str(text).lstrip()
