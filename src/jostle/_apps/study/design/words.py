"""The page's own words, which a design may replace. The page has no others.

The keys are part of the design's format, so none may be renamed. `{name}` is filled in by the page.
"""

import re

from jostle._io.authored_yaml import Lines, nearest

WORDS = {
    # Consent
    "agree": "I have read this, and I agree to take part.",
    "disagree": "I do not agree",
    "prolific_id": "Your Prolific ID",
    "begin": "Begin",
    # Between trials
    "continue": "Continue",
    "demographics_title": "About you",
    "instructions_title": "Instructions",
    "ready_title": "Ready?",
    "ready": "Watch each video to its end, and then answer.",
    "part_title": "Next part",
    "part": "The next part begins when you continue.",
    "practised_title": "That was the practice",
    "practised": "Your answers count from here on.",
    "rest_title": "Take a short break",
    "rest": "Rest your eyes for a moment, and continue when you are ready.",
    "back_title": "Welcome back",
    "back": "Your answers so far are saved. You will carry on where you left off.",
    "unsaved_title": "Your last answer was not saved",
    "unsaved": "The study was changed or restored meanwhile. Please carry on from where it now is.",
    "answered_title": "Your last answer was not saved",
    "answered": "That page had already been answered in another window, and that answer stands.",
    "question_title": "A question",
    "closing_title": "Before you go",
    "progress": "Progress",
    "done": "{percent}% done",
    # Videos
    "practice": "Practice",
    "example": "Example",
    "loading": "Loading…",
    "play": "Play",
    "play_again": "Play again",
    "play_from_start": "Play from the start",
    "video": "Video {letter}",
    # Questions
    "answer_yes": "Yes",
    "answer_no": "No",
    "optional": "(optional)",
    "unanswered": "Please answer this.",
    "unanswered_video": "Please answer for each video.",
    "unfinished_ranking": "Please place every video, or remove them all to skip this question.",
    "too_long": "This has {length} characters. Please shorten it to {max}.",
    "whole_number": "Please give a whole number from {min} to {max}.",
    "number": "Please give a number from {min} to {max}, in steps of {step}.",
    "rank_hint": "Choose them in order, starting with first place.",
    "rank_up": "Move {video} up",
    "rank_down": "Move {video} down",
    "rank_remove": "Remove {video}",
    "rank_removed": "{video} removed",
    "rank_is": "{video} is {rank}",
    # The end
    "end_title": "Thank you",
    "saved": "All your answers are saved.",
    "close": "You may close this page.",
    "deletion": "If you ever want your answers deleted, tell the researcher this:",
    "return": "Return to Prolific",
    "code": "Your code is",
    # When it cannot go on
    "reconnecting": "Reconnecting… Please keep this page open; your answers are kept.",
    "no_script": "This study needs JavaScript. Please turn it on, and reload the page.",
    "declined_title": "You have not joined the study",
    "declined": "Nothing was recorded. Thank you for your time.",
    "full_title": "This study is full",
    "full": "It has all the participants that it needs for now. Thank you.",
    "other_session_title": "You have already begun this study",
    "other_session": "To carry on, open it by the link that you used the first time.",
    "unknown_title": "You are no longer in this study",
    "unknown": "The server has no record of your session. Please contact the researcher.",
    "bad_id_title": "The ID in this link cannot be used",
    "bad_id": "It may hold letters, digits, spaces and . @ + - _. Please contact the researcher.",
    "bad_preview_title": "This preview link is out of date",
    "bad_preview": "Ask the researcher for a new one.",
    "unplayable_title": "This browser cannot play the videos",
    "unplayable": "Please reload the page, or open it in a recent Chrome, Edge, Firefox or Safari.",
    "fault_title": "Something went wrong",
    "fault": "Your earlier answers are saved. Please reload the page, or contact the researcher.",
}

_BLANK = re.compile(r"\{[^{}]*\}")


def check_words(words: dict[str, str], lines: Lines) -> None:
    for key, text in words.items():
        if key not in WORDS:
            remedy = nearest(key, WORDS, "`jostle study words` lists them")
            raise lines.error(("words", key), "the page has no such words", remedy)
        if set(_BLANK.findall(text)) != set(blanks := _BLANK.findall(WORDS[key])):
            remedy = f"keep {' and '.join(blanks)}, and no other" if blanks else "leave out {...}"
            raise lines.error(("words", key), "its blanks are not those of the English", remedy)
