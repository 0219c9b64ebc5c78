"""One pass of fine-tuning, on a GPU if there is one."""

import sys
from pathlib import Path
from time import process_time

import torch
from lessons import Example, Lesson
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from tomworld.seeds import digest, random_for

MODEL = "google/flan-t5-small"
BATCH = 16
LEARNING_RATE = 5e-4
WARM_UP = 0.05
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


def trained(
    lessons: list[Lesson],
    folder: Path,
    seed: int,
    threads: int,
    start: str = MODEL,
    rate: float = LEARNING_RATE,
) -> Path:
    """A folder that loads as `--model local/FOLDER`. One that a like run finished is kept."""
    stamp = folder / "trained-on.txt"
    earlier = Path(start, stamp.name)
    run = digest(
        earlier.read_text() if earlier.is_file() else start, BATCH, rate, WARM_UP, seed, lessons
    )
    if not (stamp.is_file() and stamp.read_text() == run):
        stamp.unlink(missing_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        torch.set_num_threads(threads)
        _train(lessons, folder, seed, start, rate)
        stamp.write_text(run)
    return folder


def _train(lessons: list[Lesson], folder: Path, seed: int, start: str, rate: float) -> None:
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    # The same activation as the model's own, in one fused step. Dropout stays off: no example
    # is seen twice.
    model = (
        AutoModelForSeq2SeqLM.from_pretrained(
            start, dense_act_fn="gelu_pytorch_tanh", attn_implementation="eager"
        )
        .to(DEVICE)
        .eval()
    )
    # Words that training never shows must keep their meaning.
    for table in (
        model.shared,
        model.encoder.embed_tokens,
        model.decoder.embed_tokens,
        model.lm_head,
    ):
        table.requires_grad_(False)
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, rate, weight_decay=0, fused=True)
    batches = _batches(lessons, seed)
    losses, began = [], process_time()
    for step, batch in enumerate(batches, 1):
        done = step / (len(batches) + 1)
        optimizer.param_groups[0]["lr"] = rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
        prompts, answers = (
            tokenizer(list(texts), padding=True, return_tensors="pt").to(DEVICE)
            for texts in zip(*batch, strict=True)
        )
        labels = answers.input_ids.masked_fill(answers.attention_mask == 0, -100)
        with torch.autocast("cpu", torch.bfloat16, enabled=_has_bfloat16()):
            loss = model(**prompts, labels=labels, use_cache=False).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        losses.append(loss.item())
        if step % 25 == 0 or step == len(batches):
            recent, seconds = losses[-25:], process_time() - began
            print(
                f"{folder.name}: step {step}/{len(batches)}, "
                f"loss {sum(recent) / len(recent):.3f}, {seconds:.0f} s of CPU",
                file=sys.stderr,
            )
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _batches(lessons: list[Lesson], seed: int) -> list[list[Example]]:
    """Stories of about one length go together, so that little time is spent on padding."""
    random, batches = random_for(seed, "batches"), []
    for start in range(0, len(lessons), 8 * BATCH):
        pool = sorted(lessons[start : start + 8 * BATCH], key=lambda lesson: len(lesson[0].prompt))
        examples = [example for lesson in pool for example in lesson]
        cut = [examples[first : first + BATCH] for first in range(0, len(examples), BATCH)]
        batches += random.sample(cut, len(cut))
    return batches


def _has_bfloat16() -> bool:
    """Without the instructions for it, bfloat16 is far slower than float32."""
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
