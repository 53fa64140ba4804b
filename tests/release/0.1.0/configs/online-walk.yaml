# A forecaster that steps towards each day's weather, with everything given by name
#
# For each outcome, transitions gives the law of the next hypothesis after the current one.
# Names are matched by name, in any order, and one left out of a law has probability 0.
n: 6
data: {sun: 0.55, rain: 0.45}
loss:
  dry: {sun: 0, rain: 1}
  unsure: {sun: 0.25, rain: 0.25}
  wet: {sun: 1, rain: 0}
algorithm:
  kind: online
  start: {unsure: 1}
  transitions:
    sun:
      dry: {dry: 1}
      unsure: {dry: 0.6, unsure: 0.4}
      wet: {unsure: 0.6, wet: 0.4}
    rain:
      dry: {dry: 0.4, unsure: 0.6}
      unsure: {unsure: 0.4, wet: 0.6}
      wet: {wet: 1}
