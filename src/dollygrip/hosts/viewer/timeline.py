"""The strip under the time slider, which marks cuts and faults."""

from html import escape

from dollygrip.report.score import Score

MOST_MARKS, MOST_LISTED = 400, 5


def timeline_html(score: Score, span_s: tuple[float, float]) -> str:
    """The score is of the end of the span. Names in it come from users' files, and are escaped."""
    track, (first_s, last_s) = score.track, span_s
    late_s, length_s = last_s - track.times[-1], max(last_s - first_s, 1e-9)

    def mark(start_s: float, end_s: float, colour: str, text: str) -> str:
        left, width = 100 * (start_s + late_s - first_s) / length_s, max(100 * (end_s - start_s) / length_s, 0.5)
        box = f'x="{left:.2f}%" width="{width:.2f}%" height="16" fill="{colour}"'
        return f"<rect {box}><title>{escape(text)}</title></rect>"

    # The first shot of a part of the span is cut short by where that part begins.
    real = [each for each in score.faults if not (late_s > 1e-6 and each.kind == "short-shot" and each.start_s == 0)]
    faults = [each._replace(start_s=each.start_s + late_s, end_s=each.end_s + late_s) for each in real]
    marks = [mark(track.times[0], track.times[-1], "#cfe8dc", "no fault")]
    marks += [mark(each.start_s - late_s, each.end_s - late_s, "#de341e", str(each)) for each in faults[:MOST_MARKS]]
    for frame in track.cuts[:MOST_MARKS]:
        marks.append(mark(track.times[frame], track.times[frame], "#222", f"cut: {track.cut_reasons.get(frame, '')}"))
    lines = [f"Cuts (black): {len(track.cuts)}. Faults (red): {len(faults)}.", *map(str, faults[:MOST_LISTED])]
    return (
        '<div id="timeline" style="padding: 0 0.8em 0.6em; font-size: 0.75em">'
        f'<svg width="100%" height="16" style="background: #eee">{"".join(marks)}</svg>'
        f"{'<br>'.join(map(escape, lines))}</div>"
    )
