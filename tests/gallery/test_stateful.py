from rigs import sequences


def test_any_sequence_of_commands_agrees_with_the_model():
    sequences.run(sequences=15, steps=25)
