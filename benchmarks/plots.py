"""Draws the plots of docs/ from the tables of their sections."""

from matplotlib.figure import Figure

from workspace import Tables


def draw_matches(tables: Tables) -> Figure:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for model, cells in tables["strictness"].items():
        right, wrong = zip(*cells.values(), strict=True)
        axes.plot(wrong, right, ".-", label=f"byname, {model}")
    for baseline, cells in tables["thresholds"].items():
        axes.plot([*map(float, cells)], [*cells.values()], label=baseline)
    axes.annotate(
        "strictness 0", tables["strictness"]["default"]["0"][::-1], (0.3, 90), arrowprops={"arrowstyle": "->"}
    )
    axes.set(xlim=(0, 6), ylim=(20, 95), xlabel="wrong matches, %", ylabel="right matches, %")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    return figure


def draw_reliability(tables: Tables) -> Figure:
    figure = Figure(figsize=(5.6, 4.4), layout="constrained")
    axes = figure.subplots()
    axes.plot((0, 100), (0, 100), ":", color="gray", label="perfect calibration")
    for label, bins in tables["reliability"].items():
        probabilities, accuracies, _ = zip(*bins.values(), strict=True)
        axes.plot(probabilities, accuracies, ".-", label=label)
    axes.set(xlabel="probability of the first candidate, %", ylabel="first candidates that are right, %")
    axes.grid(alpha=0.3)
    axes.legend()
    return figure


def draw_baselines(tables: Tables) -> Figure:
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    labels = {"instructions": "M4 instructions, thousands", "flash": "KB of flash: catalog and model"}
    for axes, (column, label) in zip(figure.subplots(1, 2, sharey=True), labels.items(), strict=True):
        for system, cells in tables["plot"].items():
            axes.plot(cells[column], cells["recall"], "s" if "scan" in system else "o", label=system)
        axes.set(xlabel=label, xlim=0, ylim=(55, 100))
        axes.grid(alpha=0.3)
    figure.axes[0].set_ylabel("recall@1, %")
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right")
    return figure


def draw_lsh(tables: Tables) -> Figure:
    figure = Figure(figsize=(11, 6), layout="constrained")
    for name, (bits_axes, *cost_axes) in zip(tables["claims"], figure.subplots(2, 3), strict=True):
        correlations = tables[f"{name} correlation"]
        for statistic, cells in correlations.items():
            bits_axes.semilogx([*map(int, cells)], [*cells.values()], "o-", base=2, label=statistic)
        bits_axes.set(title=name, xlabel="bits", ylabel="correlation with the cosine")
        bits_axes.legend()
        for index, label in enumerate(("M4 instructions after hashing the context", "image bytes read")):
            for top_k, cells in tables[f"{name} pre-filter"].items():
                points = [(values[index + 1], values[0]) for values in cells.values()]
                cost_axes[index].plot(*zip(*points, strict=True), "o-", label=top_k)
            cost_axes[index].set(title=f"{name}, by threshold", xlabel=f"mean {label}", ylabel="accuracy, %")
        cost_axes[0].legend()
    return figure


PLOTS = {
    "accuracy": ("matches.png", draw_matches),
    "confidence": ("reliability.png", draw_reliability),
    "instructions": ("baselines.png", draw_baselines),
    "lsh": ("context.png", draw_lsh),
}
