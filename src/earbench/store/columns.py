"""The trial table's own columns and their meanings. Each factor adds one after `trial`."""

COLUMNS = {
    "listener": "The listener's ID.",
    "block": "The block's place in the listener's order, from 1. Practice is block 0.",
    "trial": "The trial's place in the block's plan, from 1. A repeated trial keeps its number.",
    "delta": "Δ, in the unit that the experiment varies.",
    "reference": "The varied parameter after roving and before Δ, in its base unit.",
    "soa": "Seconds from the first interval's onset to the second's. Empty with one interval.",
    "pattern": "The name of the pattern of intervals.",
    "answer": "The right response. Empty if the sounds did not differ.",
    "response": "The key that was pressed: 1 is the first answer, 2 the second, and so on.",
    "correct": "1 if the response was right, else 0. Empty if there was no right response.",
    "rt": "Seconds from the last interval's onset to the response.",
    "feedback": "What the listener was shown: right or wrong. Empty if nothing.",
    "track": "The adaptive track within the block, from 1. Empty for constant stimuli.",
    "delta_min": "The lowest size of Δ that the track could take. Empty for constant stimuli.",
    "delta_max": "The highest size of Δ that the protocol, the stimulus and the rig allowed it.",
    "presentation": "The trial's place among all that the listener has answered, from 1.",
    "visit": "The listener's session, from 1.",
    "time": "When the trial was logged, in ISO 8601.",
    "protocol": "The protocol's version, from 1. Each amendment adds one.",
    "origin": "real, simulated or demo.",
}
