# What viewers notice, for jostle. Edit a copy and pass it to --model.
# A table that your file leaves out keeps the values that jostle ships with.
#
# Every value has a basis:
#   published     it is in the source that its table names
#   interpolated  it was read off between published values
#   assumed       it is a guess
#   measured      it comes from a study of your own
version: 1

push:
  # The share who accept a reaction that is t ms early or late is
  # 1 / (1 + exp((t - half_ms) / width_ms)).
  timing:
    source: Hoyet, McDonnell and O'Sullivan (2012), "Push it Real", section 5.1
    half_ms: {value: 150, basis: published}
    half_without_contact_ms: {value: 200, basis: published}
    # The slope. This one has a push on time accepted about as often as the paper's real ones.
    width_ms: {value: 100, basis: assumed}

  # Shares run straight from one point to the next, and stay level after the last.
  force:
    source: Hoyet, McDonnell and O'Sullivan (2012), "Push it Real", section 5.2
    points:  # at: levels between the push and the reaction, either way
      - {at: 0, share: 0.82, basis: published}
      - {at: 1, share: 0.70, basis: published}
      - {at: 2, share: 0.35, basis: published}
      - {at: 4, share: 0.05, basis: assumed}

  angle:
    source: Hoyet, McDonnell and O'Sullivan (2012), "Push it Real", section 5.3
    points:  # at: degrees between the push and the reaction, either way
      - {at: 0, share: 0.83, basis: published}
      - {at: 22, share: 0.71, basis: published}
      - {at: 45, share: 0.61, basis: published}
      - {at: 67, share: 0.41, basis: published}
      - {at: 110, share: 0.05, basis: assumed}
