static - var share;
Inner(by)
{
    share = (-2147483647 - 1) / by;
}
