"""The pretrained network whose features ours learns to predict. Only training needs it."""

import numpy as np
import torch

MODEL = "hf_hub:timm/efficientnetv2_rw_s.ra2_in1k@ee38fe1c4e8ca084db9b6ec22c3d6a7d02990704"
# At the end of its fifth stage, where there is one vector for every 16 pixels.
CHANNELS = 160
STAGES = 5


def open_teacher():
    """A function from 8-bit grey (H, W) to (⌈H/16⌉, ⌈W/16⌉, `CHANNELS`)."""
    import timm  # Not needed to go on from a checkpoint, or to export one

    model = timm.create_model(MODEL, pretrained=True).eval()
    front = torch.nn.Sequential(model.conv_stem, model.bn1, *model.blocks[:STAGES])
    mean, spread = (np.reshape(model.pretrained_cfg[name], (3, 1, 1)) for name in ("mean", "std"))

    @torch.no_grad()
    def read(grey):
        image = torch.tensor((grey / 255 - mean) / spread, dtype=torch.float32)
        return front(image[None])[0].permute(1, 2, 0).numpy()

    return read
