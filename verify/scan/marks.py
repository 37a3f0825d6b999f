from verify.kernel.term.claim import Claim


def mark_for(claim: Claim) -> str:
    return ""
