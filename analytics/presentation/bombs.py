"""The bombs study in words and charts."""

from pandas import DataFrame

from analytics.presentation import terms
from analytics.presentation.charts import Chart
from analytics.presentation.figures import chance
from analytics.presentation.labels import label
from analytics.presentation.section import Section, Sentences, number, percent, row, score
from analytics.presentation.setting import Setting
from simulator.cards.names import either
from simulator.language import Message, say


def _dealt(table: DataFrame, setting: Setting) -> Sentences:
    hand = number(table, per="hand", measure="natural_bombs")
    yield say("A hand is dealt {hand} natural bombs on average.", hand=hand)
    team, everyone = (number(table, per=per, measure="natural_bombs") for per in ("team", "table"))
    yield say("A team gets {team}, and the whole table {everyone}.", team=team, everyone=everyone)
    most = number(table, per="hand", measure="max_bombs")
    if setting.rules.get("wilds"):
        yield say(
            "With wilds, straight flushes and the four jokers, a hand can play {most} bombs on average.",
            most=most,
        )
    else:
        yield say(
            "With straight flushes and the four jokers, a hand can play {most} bombs on average.", most=most
        )


def _number_dealt(table: DataFrame, setting: Setting) -> Sentences:
    hands = table[table["per"] == "hand"]
    usual = hands["natural_bombs"].iloc[hands["estimate"].argmax()]
    share = percent(hands, natural_bombs=usual)
    yield say(
        "The commonest number of natural bombs is {usual}, in {share} of hands.", usual=usual, share=share
    )
    if usual:
        yield say("There is none in {share} of hands.", share=percent(hands, natural_bombs=0))


def _ladder(table: DataFrame, setting: Setting) -> Sentences:
    lowest = table["rung"].iloc[0]
    share = percent(table, rung=lowest)
    if "exact" in table:
        yield from rarity(table, "exact")
    yield say("A {rung}, the lowest, is in {share} of hands.", rung=label("rung", lowest), share=share)


def rarity(ladder: DataFrame, column: str) -> Sentences:
    """What the exact chances in `column` say of the ladder's order."""
    misplaced = ladder.dropna(subset="commoner_than")
    chances = ladder.set_index("rung")[column]
    if misplaced.empty:
        yield say("The stronger bomb is always the rarer one.")
        return
    rung, rarer = misplaced[["rung", "commoner_than"]].iloc[0]
    yield say(
        "A stronger bomb need not be rarer: {rung} ({share} of hands) beats {rarer} ({less}), by exact count.",
        rung=label("rung", rung),
        share=chance(chances[rung]),
        rarer=label("rung", rarer),
        less=chance(chances[rarer]),
    )
    if len(misplaced) > 1:
        yield say(
            "Of the {all} kinds of bomb, {count} are commoner than one that they beat.",
            all=len(ladder),
            count=len(misplaced),
        )


def _wilds(table: DataFrame, setting: Setting) -> Sentences:
    yield say(
        "Wilds add {bombs} bombs of one rank to the average hand.",
        bombs=number(table, wilds="all", measure="bombs_added"),
    )
    yield say(
        "In {share} of all hands they make a straight flush where there was none.",
        share=percent(table, wilds="all", measure="straight_flush_added"),
    )
    none, both = (number(table, wilds=wilds, measure="max_bombs") for wilds in "02")
    yield say("A hand with no wild can play {none} bombs, and one with both {both}.", none=none, both=both)


def _by_level(table: DataFrame, setting: Setting) -> Sentences:
    flushes = table[table["measure"] == "straight_flush"]
    levels = [label("level", level) for level in flushes["level"]]
    if len(levels) == 1:
        share = percent(flushes)
        yield say(
            "At level {level}, {share} of hands can play a straight flush.", level=levels[0], share=share
        )
        yield say("The dataset has no other level.")
    elif "exact" not in table:
        for place in (flushes["estimate"].argmax(), flushes["estimate"].argmin()):
            share = percent(flushes.iloc[place:])
            yield say(
                "At level {level}, {share} of hands can play a straight flush.",
                level=levels[place],
                share=share,
            )
        yield say("These are the extremes of the estimates, and chance alone sets them somewhat apart.")
    elif (exact := flushes["exact"]).nunique() == 1:
        yield say(
            "By exact count, {share} of hands can play a straight flush at each of these levels.",
            share=chance(exact.iloc[0]),
        )
    else:
        top, bottom = (
            either(level for level, value in zip(levels, exact, strict=True) if value == extreme)
            for extreme in (exact.max(), exact.min())
        )
        yield say(
            "By exact count, a straight flush is likeliest at level {top}, in {most} of hands, and least likely"
            " at level {bottom}, in {least}.",
            top=top,
            most=chance(exact.max()),
            bottom=bottom,
            least=chance(exact.min()),
        )


def _played(table: DataFrame, setting: Setting) -> Sentences:
    dealt, played = (number(table, measure=measure) for measure in ("natural_bombs", "bombs_played"))
    yield say(
        "A player is dealt {dealt} natural bombs, and plays {played} bombs of any kind.",
        dealt=dealt,
        played=played,
    )
    yield say("The hand as dealt allowed {most}.", most=number(table, measure="max_bombs"))


def _fates(table: DataFrame, setting: Setting) -> Sentences:
    played, broken, died = (
        percent(table, size="all", fate=f) for f in ("played", "broken up", "died in hand")
    )
    yield say("Of the natural bombs dealt, {played} are played as bombs.", played=played)
    yield say(
        "Another {broken} are broken up, and {died} are still in the hand when the deal ends.",
        broken=broken,
        died=died,
    )


def _timing(table: DataFrame, setting: Setting) -> Sentences:
    first, last = (percent(table, fifth_of_deal=fifth) for fifth in (1, 5))
    yield say(
        "The first fifth of a deal's turns sees {first} of the bombs played, and the last fifth {last}.",
        first=first,
        last=last,
    )


def _overbombed(table: DataFrame, setting: Setting) -> Sentences:
    yield say("Of the bombs played, {share} are beaten in the same trick.", share=percent(table, rung="all"))
    lowest = row(table.iloc[1:])["rung"]
    yield say("For a {rung} it is {share}.", rung=label("rung", lowest), share=percent(table, rung=lowest))


def _advantage(table: DataFrame, setting: Setting) -> Sentences:
    won = percent(table, extra_bombs="all", measure="won")
    yield say("The team that is dealt more bombs wins {won} of deals.", won=won)
    yield say(
        "It averages {score} a deal.", score=score(table, setting.game, extra_bombs="all", measure="score")
    )
    one, three = (percent(table, extra_bombs=extra, measure="won") for extra in "13")
    yield say("One bomb more wins {one} of deals, and three more {three}.", one=one, three=three)


HEADLINES = ("advantage", "dealt", "ladder", "fates")

SECTIONS = {
    "advantage": Section(
        Message("Do more bombs win?"),
        _advantage,
        Chart(
            Message("Winning with more bombs"),
            "extra_bombs",
            Message("deals won"),
            only={"measure": "won", "extra_bombs": ("all", "1", "2", "3", "4", "5+")},
            reference=0.5,
        ),
        terms=(
            Message("This is a prediction, not an effect: hands with more bombs differ in other ways too."),
            terms.bombs_compared,
            terms.NATURAL_BOMB,
        ),
    ),
    "dealt": Section(
        Message("How many bombs are dealt?"),
        _dealt,
        Chart(Message("Bombs dealt"), "per", Message("mean number"), "measure", percent=False, reference=0),
        terms=(terms.NATURAL_BOMB,),
    ),
    "number_dealt": Section(
        Message("How unevenly do bombs fall?"),
        _number_dealt,
        Chart(
            Message("Natural bombs in a hand"),
            "natural_bombs",
            Message("share of hands"),
            only={"per": "hand"},
            curve=True,
        ),
    ),
    "ladder": Section(
        Message("Is the stronger bomb the rarer one?"),
        _ladder,
        Chart(Message("How rare each bomb is"), "rung", Message("share of hands"), log=True),
    ),
    "face_value": Section(
        Message("Is the stronger bomb rarer without wilds?"),
        _ladder,
        Chart(Message("How rare each bomb is without wilds"), "rung", Message("share of hands"), log=True),
        terms=(terms.WILD,),
    ),
    "wilds": Section(
        Message("What do wilds add?"),
        _wilds,
        Chart(
            Message("What wilds add"),
            "wilds",
            Message("mean number"),
            "measure",
            only={"measure": ("max_bombs", "bombs_added")},
            percent=False,
        ),
        terms=(terms.WILD, terms.playable_bombs),
    ),
    "by_level": Section(
        Message("Does the level matter?"),
        _by_level,
        Chart(
            Message("Straight flushes by level"),
            "level",
            Message("share of hands"),
            only={"measure": "straight_flush"},
            curve=True,
        ),
    ),
    "played": Section(
        Message("How many bombs are played?"),
        _played,
        Chart(Message("A player's bombs"), "measure", Message("mean number"), percent=False, reference=0),
    ),
    "fates": Section(
        Message("What becomes of a bomb?"),
        _fates,
        Chart(
            Message("The fate of a natural bomb"),
            "fate",
            Message("share of bombs"),
            only={"size": "all"},
            reference=0,
        ),
    ),
    "timing": Section(
        Message("When are bombs played?"),
        _timing,
        Chart(
            Message("When bombs are played"),
            "fifth_of_deal",
            Message("share of bombs"),
            curve=True,
            reference=0,
        ),
    ),
    "overbombed": Section(
        Message("How often is a bomb beaten?"),
        _overbombed,
        Chart(Message("Bombs that are beaten"), "rung", Message("beaten in the same trick")),
    ),
}
