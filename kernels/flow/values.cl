// A flow field's values as (x, y, confidence).

float3 load_value(Work work, Address flow, Address confidence, int2 pitches, int x, int y) {
  return (float3)(((global const float2*)locate(work, flow))[y * pitches.x + x],
                  confidence == 0
                      ? 0
                      : ((global const float*)locate(work, confidence))[y * pitches.y + x]);
}

uchar confidence_byte(float confidence) { return convert_uchar_sat_rte(255 * confidence); }
