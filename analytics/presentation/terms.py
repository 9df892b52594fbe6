"""The words that a finding may use, each defined in a sentence. Those that a rule option changes are functions."""

from analytics.presentation.passages import paragraph
from analytics.presentation.setting import Setting
from simulator.language import Message, said, say

NATURAL_BOMB = Message(
    "A natural bomb is one rank held 4 or more times in Guandan, or 3 or more in Paoyao, without wilds."
)
WILD = Message("The wilds are the two hearts of the level's rank. Each can stand for any card but a joker.")
OWED = Message(
    "A single tribute is owed by one opponent and a double one by both. If the first player's partner came last,"
    " it is paid between partners."
)
INTERACTION = Message("The interaction is what the cards and the lead do together beyond their sum.")
FLAG = Message("A team carries the flag if it had the first player out and has 90 points.")
CHOOSER = Message(
    "The chooser is the winner with more cards left. Nobody can see the winners' lead in bombs."
)
READING = Message("A reading is a rule option for a point that the published rules leave open.")
CAREER = Message("A career is a run of independent deals from a score of 0. Quitting a deal costs 10.")
FEWEST_PLAYS = Message("A hand's fewest plays are those that would empty it with nobody in the way.")
DUPLICATE = Message("In duplicate play each deal is played twice, and the teams swap cards.")
VARIANT = Message("A bot's variant has the same ideas with other weights, and stands in for a close rival.")

_RETURNS = {
    "ten": Message("A card of 10 or lower comes back."),
    "partner_only": Message("Any card comes back, but to a partner only one of 10 or lower."),
    "none": Message("Any card comes back."),
}
_LEADS = {
    "payer": Message("The payer leads."),
    "winner": Message("The first player leads."),
    "payers_partner": Message(
        "After a single tribute the payer's partner leads, and after a double one a payer."
    ),
}
_RESISTS = {
    "always": Message("Those who owe tribute resist it if they hold both big jokers. Then the winner leads."),
    "double_only": Message(
        "A double tribute is resisted if the two payers hold both big jokers, and then the winner leads."
        " By these rules a single one cannot be."
    ),
    "never": Message("By these rules tribute cannot be resisted."),
}
_CARDS_IN_HAND = {
    "holder": Message("Points left in a hand go to its holder's team."),
    "finishers": Message("Points left in a hand go to the team that is out."),
}


def playable_bombs(setting: Setting) -> str:
    if setting.rules.get("wilds"):
        return say(
            "Playable bombs are the most that a hand can play one after another, with wilds, straight flushes"
            " and jokers."
        )
    return say(
        "Playable bombs are the most that a hand can play one after another, with straight flushes and jokers."
    )


def bombs_compared(setting: Setting) -> str:
    """Which bombs count towards a team's lead. Only a game with an option for wilds stores the playable ones."""
    if "wilds" in setting.rules:
        return paragraph([say("The teams are compared by their playable bombs."), playable_bombs(setting)])
    return say("The teams are compared by their natural bombs.")


def strong_cards(setting: Setting) -> str:
    if "wilds" not in setting.rules:
        return say("The strong cards are jokers, natural bombs and yao.")
    if setting.rules["wilds"]:
        return say("The strong cards are jokers, natural bombs and wilds.")
    return say("The strong cards are jokers and natural bombs.")


def tribute(setting: Setting) -> str:
    rules = setting.rules
    if rules["tribute"]:
        payment = [
            say("Tribute: the last player of a deal gives their best card of the next deal to the first."),
            said(_RETURNS[rules["return_limit"]]),
        ]
    else:
        payment = [
            say(
                "Tribute would have the last player of a deal give their best card of the next deal to the first,"
                " but by these rules no card changes hands."
            )
        ]
    return paragraph([*payment, said(_LEADS[rules["tribute_lead"]])])


def resist(setting: Setting) -> str:
    return said(_RESISTS[setting.rules["resist"]])


def snow(setting: Setting) -> str:
    rules = setting.rules
    sentences = [
        say(
            "Snow: winners who have held the losers to {most} points or fewer may play on. If the losers end with"
            " none, it is big snow and scores 4. With up to 20 it is small snow and scores 2.",
            most=rules["snow_offer_max"],
        ),
        escape(setting),
    ]
    if rules["cards_in_hand"] in _CARDS_IN_HAND:
        sentences.append(said(_CARDS_IN_HAND[rules["cards_in_hand"]]))
    return paragraph(sentences)


def escape(setting: Setting) -> str:
    """What the winners get if the losers escape from a snow."""
    score = setting.rules["failed_snow_score"]
    if score < 0:
        return say("If the losers escape with more than 20, each winner loses {loss:,}.", loss=-score)
    return say("If the losers escape with more than 20, each winner scores {score:,}.", score=score)
