"""Each adapter in the library that it is for."""

import pytest

from tomworld import Environment

pytestmark = pytest.mark.heavy


@pytest.mark.parametrize("name", ["tomworld", "tomworld_planning"])
def test_reasoning_gym_makes_scores_and_raises_the_level(name):
    import reasoning_gym
    from reasoning_gym.factory import create_curriculum

    import tomworld.rl.reasoning_gym  # noqa: F401

    data = reasoning_gym.create_dataset(name, size=4, seed=1)
    assert [data.score_answer(entry["answer"], entry) for entry in data] == [1] * 4
    assert [data.score_answer(None, entry) for entry in data] == [0] * 4
    curriculum = create_curriculum(name)
    curriculum.increment_attr_level("level")
    harder = type(data)(curriculum.generate_configuration({"seed": 1}))
    assert harder[0]["metadata"]["difficulty"] == {"level": 2}
    assert harder[0]["metadata"]["source_dataset"] == name


def test_grpo_takes_steps_on_the_stream(tmp_path):
    from trl import GRPOConfig, GRPOTrainer

    from tomworld.rl.trl import for_grpo

    environment = Environment(curriculum=True)
    sizes = {"per_device_train_batch_size": 2, "num_generations": 2, "max_completion_length": 4}
    plain = {"use_cpu": True, "bf16": False, "report_to": "none", "save_strategy": "no"}
    config = GRPOConfig(str(tmp_path), max_steps=2, gradient_checkpointing=False, **sizes, **plain)
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    assert GRPOTrainer(model, args=config, **for_grpo(environment)).train().global_step == 2
    state = environment.state_dict()
    assert len(state["recent"]) == 4 and state["index"] >= 2
