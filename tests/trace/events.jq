def slices($category): map(select(.cat == $category and (.ph == "X" or .ph == "E")));
def count($category): slices($category) | map(.args.calls // 1) | add // 0;
def ended: .[-1].name == "axle_trace_end";
def labels: map(select(.name == "thread_name" and .pid != 1).args.name);
def ns: . * 1000 | round;

# On each track, two slices are apart or one lies within the other. Viewers drop any others.
def nested:
  map(select(.ph == "X") | {track: [.pid, .tid], from: (.ts | ns), to: ((.ts | ns) + (.dur | ns))})
  | group_by(.track)
  | all(reduce sort_by(.from, -.to)[] as $slice ({open: [], fits: true};
      .open |= map(select(. > $slice.from))
      | .fits = (.fits and (.open | all(. >= $slice.to)))
      | .open += [$slice.to]) | .fits);

def arrows_go_forward:
  map(select(.ph == "s" or .ph == "f")) | group_by(.id)
  | all(length == 2 and .[0].ph == "s" and .[0].ts <= .[1].ts);
