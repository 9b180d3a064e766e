import torch

from relatum.runtime import hardware


def test_a_product_through_onednn_is_the_plain_one(monkeypatch):
    monkeypatch.setattr(hardware, "_has_avx512", lambda: True)
    torch.manual_seed(0)
    rows, weight, bias = torch.randn(hardware.MIN_CONVOLVED_ROWS, 7), torch.randn(7, 5).T, torch.randn(5)
    torch.testing.assert_close(hardware.linear(rows, weight, bias), rows @ weight.T + bias)
